def last_scan(scans: list[dict[str, str]]) -> dict[str, str]:
    return max(scans, key=lambda scan: scan["time"])
