"""The SQL store, one module a subject. Functions take a connection, so callers decide what commits together."""
