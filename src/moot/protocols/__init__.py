"""The four protocols, each one async function over a Floor."""
