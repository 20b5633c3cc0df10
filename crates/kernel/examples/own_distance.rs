//! A kernel of distance from one formula, in each of the lifts.

use sigmoments_kernel::{BranchedKernel, Error, PathKernel, SignatureKernel, UntruncatedKernel};
use sigmoments_path::Batch;
use sigmoments_state::{Argument, Number, VectorKernel};

struct InverseMultiquadric;

impl VectorKernel for InverseMultiquadric {
    fn argument(&self) -> Argument {
        Argument::SquaredDistance
    }

    #[inline(always)]
    fn formula<N: Number>(&self, squared_distance: N) -> N {
        (squared_distance + 1.0).sqrt().recip()
    }
}

fn main() -> Result<(), Error> {
    let paths = Batch::from_paths(2, [[0., 0., 1., 0., 1., 1.], [0., 0., 0., 1., 1., 1.]])?;
    let kernels: [(&str, &dyn PathKernel); 3] = [
        ("truncated", &SignatureKernel::new(InverseMultiquadric, 4)?),
        ("untruncated", &UntruncatedKernel::new(InverseMultiquadric, 1e-8)?),
        ("branched", &BranchedKernel::new(InverseMultiquadric, 3, 1e-6)?),
    ];
    for (name, kernel) in kernels {
        println!("{name}: {:.6}", kernel.gram(&paths, Default::default())?[(0, 1)]);
    }
    Ok(())
}
