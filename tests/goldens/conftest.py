from delvelog.domain.entry import RULES_VERSION

# Goldens of earlier rules must still be read, but need not play the same.
collect_ignore = [f"rules-{version}" for version in range(1, RULES_VERSION)]
