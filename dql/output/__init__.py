"""Results as tables, trees and data files."""
