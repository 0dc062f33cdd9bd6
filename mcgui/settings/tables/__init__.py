"""Tables and samples, as people save and paste them."""
