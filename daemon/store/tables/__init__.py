"""The tables as SQLAlchemy Core sees them. A test keeps them equal to what the migrations create."""
