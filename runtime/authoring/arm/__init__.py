"""Azure Resource Manager templates, read into resources and written from them."""
