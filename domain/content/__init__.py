"""What a game is made of: the catalog, characters, goods and authors' templates."""
