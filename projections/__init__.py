"""Read models: folds over entries, and what each reader may see of them."""
