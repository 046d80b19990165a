"""What people do in the loop: give labels, review articles and choose models. The CLI and the API both call it."""
