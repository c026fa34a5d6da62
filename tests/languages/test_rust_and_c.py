"""Whatever is cut out of a Rust or C file, the rest is still read."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moss_review.index.worker import extract
from moss_review.model.facts import Facts

RUST = r"""#![allow(unused)]
use crate::{self as root, a::{self, *}, b as c}; use ::x::y; use super::super::*; extern crate q as r;
#[path = "p.rs"] mod m; mod n { use super::*; #[test] fn t() { assert_eq!(f(1), vec![2; 3], "{x}", x = 1); } }
/// An order.
#[derive(Debug)] pub struct A<T: B, const N: usize> where T: C { pub a: Vec<T>, b: &'a mut (dyn X + Send) }
struct P(pub u8, A); enum E { A, B(u8), C { x: u8 }, D = 1 }
impl<T> fmt::Display for A<T> { type X = u8; const C: u8 = 1;
  pub async fn f(&self, (b, c): P, g: impl Fn(u8) -> A) -> Result<Self, E> {
    let Some(x) = a.b::<u8>(1)?.await else { return };
    if let E::C { x, y: z, .. } = q { } else { } match a { E::B(n) | n @ 1 if n => 1, _ => {} };
    for i in v[1..] {} A { a, b: 1, ..d }; |a, b: u8| a.0 as u8; <A as B>::f(); Self::g(#[cfg(x)] 1) } }
trait T: A + B { type X; fn f(self: Box<Self>); }
macro_rules! m { ($a:expr) => { $crate::f($a) } }
cfg_net! { pub fn a() {} } static X: [u8; 2] = 1; extern "C" { fn f(a: u8, ...); }
"""
C = r"""#include "a.h"
#define LIMIT 1
#define CALL(x, ...) run_##x(a->b, __VA_ARGS__)
#if defined(X) && Y
static int *f(void), v = 1, (*p)(int);
#else
API int g(int a, char **, ...) __attribute__((unused));
#endif
/* A shape. */
typedef struct s { int a, *b[2]; union { int c; }; enum { A, B = 1 } k; void (*cb)(int); FIELDS } s_t, *sp;
typedef struct { int a; } t;
int k(a, b) int a; { struct s x = { .a = 1, f }; x.a->b[1](1); return (s_t *) y ? sizeof(x) : 0; }
TEST(a, b) { for (int i = 0; i < 2; i++) { k(1, 2); } }
TEST_IMPL(a) { }
"""


@pytest.mark.parametrize(("language", "source"), [("rust", RUST), ("c", C)], ids=["rust", "c"])
@settings(max_examples=300, derandomize=True, deadline=None)
@given(cuts=st.lists(st.tuples(st.integers(0, 1200), st.integers(1, 12)), max_size=5))
def test_broken_code_is_read(language, source, cuts):
    for start, length in cuts:
        source = source[: start % len(source)] + source[start % len(source) + length :]
    assert isinstance(extract(language, source.encode()), Facts)


@pytest.mark.parametrize(
    ("language", "source", "qualified", "doc"),
    [("rust", RUST, "A", "An order."), ("c", C, "s", "A shape.")],
    ids=["rust", "c"],
)
def test_comment_before_a_type_is_its_documentation(language, source, qualified, doc):
    docs = {each.qualified: each.doc for each in extract(language, source.encode()).definitions}
    assert docs[qualified] == doc
