"""Executing a log's commands again, and comparing what comes of them with the record."""
