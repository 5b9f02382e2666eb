package backend

// NewEncoder lets tests encode for machines that have no mechanics.
var NewEncoder = newEncoder
