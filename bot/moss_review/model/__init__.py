"""The plain data that the steps of a review pass on. It imports none of them."""
