"""From a torch network to deployed graphs and their threshold."""
