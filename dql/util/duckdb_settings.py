"""What every DuckDB connection of DQL's is set to."""

from typing import Any

SETTINGS: dict[str, Any] = {"autoinstall_known_extensions": False, "python_enable_replacements": False}
# DuckDB would take these from the machine, and read ::fetched as local time. Given to connect(), they need autoloading.
IN_UTC = "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'"
