//! The paper's test on text, with a kernel on letters that is defined here.
//!
//! Both samples use the same letters equally often. Only their order differs.

use rand::seq::SliceRandom;
use sigmoments::Run;
use sigmoments::kernel::{PathKernel, SignatureKernel};
use sigmoments::mmd::{Design, Embedding, PermutationTest};
use sigmoments::state::StateKernel;

/// Letters are alike if they are the same, and half alike if both are vowels or neither is.
struct Letters;

impl StateKernel for Letters {
    type State = char;

    fn between(&self, a: &char, b: &char) -> f64 {
        let is_vowel = |letter: &char| "aeiou".contains(*letter);
        (f64::from(a == b) + f64::from(is_vowel(a) == is_vowel(b))) / 2.0
    }
}

const WORDS: &str = "banana tomato potato camera lemonade pirate volume salami karate bikini parade \
    tuxedo domino marina casino sonata lagoon melodic habitat minimal finale safari bonanza veteran";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words: Vec<Vec<char>> =
        WORDS.split_whitespace().map(|word| word.chars().collect()).collect();
    let (mut anagrams, mut stream) = (words.clone(), sigmoments::run::stream(0, "anagrams", 0));
    anagrams.iter_mut().for_each(|word| word.shuffle(&mut stream));

    let design = Design::independent(words.len(), anagrams.len())?;
    let kernel = SignatureKernel::new(Letters, 3)?.with_basepoint(true);
    let gram = kernel.gram(&[words, anagrams].concat(), Run::default())?;
    let verdict =
        PermutationTest::default().run(Embedding::Gram(gram.as_view()), &design, Run::default())?;
    println!("words against their anagrams: p = {}", verdict.p_value);
    Ok(())
}
