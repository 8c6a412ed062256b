"""The kinds of store. `records` says what each must provide."""
