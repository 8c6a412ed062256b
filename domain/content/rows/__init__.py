"""The catalog's rows: B/X figures as data. Ids are permanent, since logs name them."""
