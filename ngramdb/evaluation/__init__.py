"""How good a model is: the score of a text, figures over held-out files, and studies over many builds."""
