"""Where entries are kept: the hash chain, log files, and the adapter over `eventsourcing`.

That library defines the table on SQLite and PostgreSQL, and its recorders can still read and write it as bytes. The
built-in stores use their own SQL, since a recorder locks the whole table for a write, and can't overwrite or make a
write conditional. The library's mapper, aggregates and snapshots play no part here.
"""
