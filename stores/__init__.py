"""Where entries are kept: the hash chain, log files, and the adapter over `eventsourcing`."""
