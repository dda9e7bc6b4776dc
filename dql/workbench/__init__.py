"""The workbench: a local web page for seeing matches and picking by clicking."""
