//! Trigonometry and vectors that give the same bits on every machine.
