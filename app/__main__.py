"""The program `delvelog`, and `python -m delvelog`."""

import gc


def main() -> None:
    gc.disable()  # until the verb is loaded: collecting would be a fifth of the time that a short run takes
    from delvelog.cli import main as run

    run()


if __name__ == "__main__":
    main()
