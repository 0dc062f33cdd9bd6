"""The number of this release. The packages and the apps take theirs from here."""

VERSION = "0.2.0"
