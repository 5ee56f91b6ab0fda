// A loop that is guarded by one count and ends on another. For count > 0 and count2 <= 0, `i` overflows before
// it equals count2, so only the absence of signed overflow brings the program to the statement after the loop.
void scale(long count, long count2, float *a) {
  if (count > 0) {
    long i = 0;
    do
      a[i] *= 2;
    while (++i != count2);
  }
  a[0] = 0;
}
