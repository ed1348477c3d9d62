"""The names that more than one module must recognise."""

OURS = "decodekit"
EAGER = "torch"
NUMPY = "numpy.argmax"
XGRAMMAR_CPU = "XGrammar CPU"
#: Ends the name of the interface whose rows make no matrix, so that no peer takes them.
SCATTERED = ", scattered rows"
