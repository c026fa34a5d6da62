"""Turns a patch, two commits or a work tree into two trees and the hunks between them."""
