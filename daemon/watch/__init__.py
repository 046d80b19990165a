"""The work beside the loop: watching for drift, taking feedback and starting rebuilds."""
