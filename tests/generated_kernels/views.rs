//! Random chains of views, of every dtype: does a kernel reach the elements that they name?
//!
//! The model has no strides. A view is the list of its elements' numbers, row by row.

use fastrand::Rng;

use crate::product::{self, Way};

const DTYPES: [&str; 10] = [
    "uint8",
    "int16",
    "uint32",
    "int64",
    "uint64",
    "float16",
    "float32",
    "complex64",
    "complex128",
    "FIELDS",
];

struct View {
    shape: Vec<usize>,
    elements: Vec<usize>,
}

impl View {
    /// The view of this shape whose element at each index is ours at `from(index)`.
    fn mapped(&self, shape: Vec<usize>, from: impl Fn(&mut Vec<usize>)) -> Self {
        let element = |mut number: usize| {
            let mut index = shape.clone();
            for at in index.iter_mut().rev() {
                (*at, number) = (number % *at, number / *at);
            }
            from(&mut index);
            let places = index.iter().zip(&self.shape);
            self.elements[places.fold(0, |flat, (at, size)| flat * size + at)]
        };
        let elements = (0..shape.iter().product()).map(element).collect();
        Self { shape, elements }
    }

    fn transposed(&self) -> Self {
        self.mapped(self.shape.iter().rev().copied().collect(), |index| {
            index.reverse()
        })
    }

    /// Takes a random subscript, and gives its text.
    fn subscript(&mut self, random: &mut Rng) -> String {
        let (mut places, mut axis) = (Vec::new(), 0);
        while axis < self.shape.len() && (places.is_empty() || random.usize(..5) > 0) {
            let (size, mut shape) = (self.shape[axis] as i64, self.shape.clone());
            if shape.len() > 1 && size > 0 && random.usize(..4) == 0 {
                let at = random.i64(-size..size);
                shape.remove(axis);
                *self = self.mapped(shape, |index| {
                    index.insert(axis, at.rem_euclid(size) as usize)
                });
                places.push(at.to_string());
                continue;
            }
            let step = [1, 1, 1, 2, -1, -2][random.usize(..6)];
            let [start, stop] = [(); 2]
                .map(|()| (random.usize(..4) == 0).then(|| random.i64(-size - 1..=size + 1)));
            let chosen = sliced(size, start, stop, step);
            shape[axis] = chosen.len();
            *self = self.mapped(shape, |index| index[axis] = chosen[index[axis]]);
            let spelt = |end: Option<i64>| end.map_or(String::new(), |end| format!("{end} + zero"));
            places.push(format!("{}:{}:{step}", spelt(start), spelt(stop)));
            axis += 1;
        }
        format!("[{}]", places.join(", "))
    }
}

/// The positions that Python's `start:stop:step` chooses.
fn sliced(size: i64, start: Option<i64>, stop: Option<i64>, step: i64) -> Vec<usize> {
    let [start, stop] =
        [start, stop].map(|end| end.map(|end| if end < 0 { end + size } else { end }));
    let is_before = |a: i64, b: i64| (b - a) * step > 0;
    let mut all: Vec<i64> = (0..size).collect();
    if step < 0 {
        all.reverse();
    }
    all.retain(|&at| {
        start.is_none_or(|start| !is_before(at, start))
            && stop.is_none_or(|stop| is_before(at, stop))
    });
    all.into_iter()
        .step_by(step.unsigned_abs() as usize)
        .map(|at| at as usize)
        .collect()
}

/// A program, and what it should print.
fn case(seed: u64) -> (String, String) {
    let mut random = Rng::with_seed(seed);
    let dimensions = [1, 2, 2, 3, 3, 4, 5, 8][random.usize(..8)];
    let longest = [9, 9, 5, 4, 3, 2, 2, 2, 2][dimensions];
    let shape: Vec<usize> = (0..dimensions).map(|_| random.usize(2..=longest)).collect();
    let size = shape.iter().product();
    let (dtype, order) = (
        DTYPES[seed as usize % DTYPES.len()],
        ["C", "F"][random.usize(..2)],
    );
    let field = if dtype == "FIELDS" { "[\"y\"]" } else { "" };
    let mut view = View {
        shape: shape.clone(),
        elements: (0..size).collect(),
    };
    let on_host = view.subscript(&mut random);
    let mut in_kernel = view.subscript(&mut random) + field;
    if random.bool() {
        view = view.transposed();
        in_kernel += ".T";
    }
    let in_function = view.subscript(&mut random);
    let mut expected: Vec<usize> = (0..size).map(|it| it % 50).collect();
    for (thread, &element) in view.elements.iter().enumerate() {
        expected[element] = 2 * expected[element] + thread % 100;
    }
    let sizes: String = shape.iter().map(|size| format!("{size}, ")).collect();
    let index: String = (0..view.shape.len())
        .map(|axis| {
            let inner: usize = view.shape[axis + 1..].iter().product();
            format!("i // {} % v.shape[{axis}], ", inner.max(1))
        })
        .collect();
    let source = indoc::formatdoc! {r#"
        FIELDS = np.dtype([("x", uint8), ("y", float64)])

        def update(v, i, zero):
            v = v{in_function}
            if i < v.size:
                v[{index}] = v.flat[i] + v[{index}] + v.dtype(i % 100)

        @kernel
        def k(a, zero):
            update(a{in_kernel}, grid(1), zero)

        a = zeros(({sizes}), {dtype}, order="{order}")
        a{field}[:] = (arange({size}) % 50).reshape(({sizes}))
        zero = len(a) - len(a)
        k[{size} // 32 + 1, 32](a{on_host}, zero)
        for x in a{field}.ravel():
            print(int32(x.real), end=" ")
    "#};
    (source, expected.iter().map(|it| format!("{it} ")).collect())
}

#[test]
fn views_of_every_dtype_reach_the_elements_that_they_name() {
    let first = crate::setting("TGC_SEED", 0);
    for seed in first..first + 3 * crate::setting("TGC_CASES", 8) {
        let (source, expected) = case(seed);
        for way in Way::ALL {
            assert_eq!(
                product::run(&source, way),
                Ok(expected.clone()),
                "seed {seed}, {way:?}:\n{source}"
            );
        }
    }
}
