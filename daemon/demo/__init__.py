"""A tour of the product on made-up news."""
