"""The methods and tables of the two papers that the classifier builds on. Serving never imports this package."""
