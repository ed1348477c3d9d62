"""The names of contenders that more than one module must recognise."""

OURS = "decodekit"
EAGER = "torch"
NUMPY = "numpy.argmax"
XGRAMMAR_CPU = "XGrammar CPU"
