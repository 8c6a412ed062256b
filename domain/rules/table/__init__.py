"""The table's own business: the session, rulings, dice and the referee's mending."""
