"""All of fuzzing. `delvelog.testing` is its public face, and hands it an engine as a `Rig`.

`generators/` draws what is played, and `promises/` has what a `Trial` holds each game to.
"""
