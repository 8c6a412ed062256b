"""Following: one poller for an engine reads the feed, and leaves what is new in each follower's inbox.

A follower that is new, slow or unsure is *behind*: it reads the store for itself, until it has caught up.
"""
