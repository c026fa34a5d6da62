"""Rust."""

from moss_review.languages.rust.hooks import Rust

LANGUAGE = Rust()
