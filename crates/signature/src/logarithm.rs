//! Log-signatures of a batch.

use crate::gradient::{Reversal, RowAdjoint, from_steps, reverse_rows};
use crate::rowwise::{RowFunction, map_rows};
use crate::scheme::slices;
use crate::{Error, Rows, Scheme, expect_channels, expect_length};
use sigmoments_path::Batch;
use sigmoments_run::Run;
use sigmoments_simd::Real;
use sigmoments_tensor::{Arithmetic, LyndonBasis};

/// About how many signature coefficients are held at a time.
const HELD: usize = 1 << 19;

/// The logarithm of each piecewise-linear path's signature, in the coordinates of `basis`: a row of
/// [`LyndonBasis::dimension`] numbers per path. [`LyndonBasis::exp`] is the way back.
///
/// ```
/// use sigmoments_path::Batch;
/// use sigmoments_tensor::{Coordinates, LyndonBasis, Shape};
///
/// let right_then_up = Batch::from_paths(2, [[0., 0., 1., 0., 1., 1.]])?;
/// let basis = LyndonBasis::new(Shape::new(2, 2)?, Coordinates::Brackets)?;
/// let logs = sigmoments_signature::log_signatures(&basis, &right_then_up, Default::default())?;
/// assert_eq!(logs.row(0), [1.0, 1.0, 0.5]); // The increments, and the signed area.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn log_signatures<T: Real>(
    basis: &LyndonBasis,
    batch: &Batch<T>,
    run: Run<'_>,
) -> Result<Rows<T>, Error> {
    Rows::filled(batch.len(), basis.dimension(), |out| log_signatures_into(basis, batch, out, run))
}

/// Writes [`log_signatures`] to the caller's memory, row after row.
pub fn log_signatures_into<T: Real>(
    basis: &LyndonBasis,
    batch: &Batch<T>,
    out: &mut [T],
    run: Run<'_>,
) -> Result<(), Error> {
    expect_channels(basis.shape().channels(), batch.channels())?;
    expect_length(batch.len() * basis.dimension(), out.len())?;
    let size = basis.shape().size();
    let at_a_time = paths_at_a_time(size, batch.len());
    let mut signatures = vec![T::zero(); at_a_time * size];
    let paths = slices(batch);
    for (round, (paths, out)) in
        paths.chunks(at_a_time).zip(out.chunks_mut(at_a_time * basis.dimension())).enumerate()
    {
        let signatures = &mut signatures[..paths.len() * size];
        Scheme::from(basis.shape())
            .of_slices(paths, signatures, run)
            .and_then(|()| {
                map_rows(
                    "logarithms",
                    basis,
                    &signatures.chunks(size).collect::<Vec<_>>(),
                    out,
                    run,
                )
            })
            .map_err(|error| counted_from(round * at_a_time, error))?;
    }
    Ok(())
}

/// Like [`Scheme::gradient`], for the rows of [`log_signatures`].
pub fn log_signature_gradient<T: Real>(
    basis: &LyndonBasis,
    batch: &Batch<T>,
    cotangents: &[T],
    run: Run<'_>,
) -> Result<Vec<T>, Error> {
    expect_channels(basis.shape().channels(), batch.channels())?;
    expect_length(batch.len() * basis.dimension(), cotangents.len())?;
    let scheme = Scheme::from(basis.shape());
    let size = basis.shape().size();
    let at_a_time = paths_at_a_time(size, batch.len());
    let paths = slices(batch);
    let rounds = paths.chunks(at_a_time).zip(cotangents.chunks(at_a_time * basis.dimension()));
    from_steps(batch, |mut out| {
        for (round, (paths, cotangents)) in rounds.enumerate() {
            let shallow = scheme.shallower();
            let signatures = Rows::filled(paths.len(), shallow.shape.size(), |out| {
                shallow.of_slices(paths, out, run)
            });
            let signatures = signatures.map_err(|error| counted_from(round * at_a_time, error))?;
            let mut of_signatures = vec![T::zero(); paths.len() * size];
            let given = signatures.iter().zip(cotangents.chunks(basis.dimension()));
            let reversals = given
                .zip(of_signatures.chunks_mut(size))
                .map(|((row, cotangent), out)| Reversal { row, cotangent, out });
            reverse_rows(basis, reversals.collect(), run)?;
            let values = paths.iter().map(|path| path.len()).sum();
            let own = out.split_off_mut(..values).unwrap_or_default();
            scheme.reverse_slices(paths, &of_signatures, own, run)?;
        }
        Ok(())
    })
}

/// Enough paths to fill the lanes of a few threads, unless their signatures are huge.
fn paths_at_a_time(size: usize, paths: usize) -> usize {
    (HELD / size).max(32).min(64 * HELD / size).clamp(1, paths)
}

/// Numbers the path in an error as the whole batch does.
fn counted_from(first: usize, error: Error) -> Error {
    match error {
        Error::Overflow { path } => Error::Overflow { path: first + path },
        other => other,
    }
}

impl RowAdjoint for LyndonBasis {
    type Room<A: Arithmetic> = Vec<A::Value>;

    fn padding(&self) -> usize {
        0
    }

    fn cost(&self) -> f64 {
        2.0 * self.shape().channels() as f64 * RowFunction::cost(self)
    }

    fn room_size(&self, _: usize) -> usize {
        3 * self.scratch_size()
    }

    #[inline(always)]
    fn room<A: Arithmetic>(&self, ring: A, longest: usize) -> Vec<A::Value> {
        vec![ring.zero(); self.room_size(longest)]
    }

    #[inline(always)]
    fn reverse<A: Arithmetic>(
        &self,
        ring: A,
        room: &mut Vec<A::Value>,
        row: &[A::Value],
        cotangent: &mut [A::Value],
        out: &mut [A::Value],
    ) {
        self.log_adjoint(ring, row, cotangent, room, out);
    }
}

impl RowFunction for LyndonBasis {
    fn width(&self) -> usize {
        self.dimension()
    }

    fn scratch(&self) -> usize {
        self.scratch_size()
    }

    fn padding(&self) -> usize {
        0
    }

    fn cost(&self) -> f64 {
        4.0 * self.shape().depth() as f64
    }

    #[inline(always)]
    fn apply<A: Arithmetic>(
        &self,
        ring: A,
        row: &[A::Value],
        scratch: &mut [A::Value],
        out: &mut [A::Value],
    ) {
        self.log_into(ring, row, scratch, out);
    }
}
