"""`python -m delvelog`."""

from delvelog.cli import main

if __name__ == "__main__":
    main()
