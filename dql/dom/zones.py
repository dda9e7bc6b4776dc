"""The short names of time zones."""

# RFC 822's zones, and the common ones that mean one thing. IST is Indian, Irish or Israeli time.
HOURS_AHEAD = {
    name: hours
    for hours, names in {
        -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "PDT MST", -6: "MDT CST", -5: "CDT EST", -4: "EDT",
        -3: "BRT", 0: "UT UTC GMT Z WET", 1: "BST CET MET MEZ WEST", 2: "CEST MEST MESZ EET SAST", 3: "EEST MSK",
        7: "WIB", 8: "AWST HKT SGT", 9: "JST KST", 9.5: "ACST", 10: "AEST", 10.5: "ACDT", 11: "AEDT", 12: "NZST",
        13: "NZDT",
    }.items()
    for name in names.split()
}  # fmt: skip
