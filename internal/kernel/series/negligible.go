package series

// Negligible is added to a decaying mean and taken away again. That changes no
// number above 1e-250, and keeps the mean from becoming subnormal, which is slow.
const Negligible = 0x1p-900
