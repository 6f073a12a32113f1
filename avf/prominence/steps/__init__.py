"""The steps of the prominence study, one for each rule. A pool's speakers share classifiers."""
