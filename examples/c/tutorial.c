void triangle(int n, int *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      a[j] += 1;
}

void inclusive(int n, int *a) {
  for (int i = 0; i <= n; i++)
    a[i] = 0;
}

void countdown(unsigned n, int *a) {
  for (unsigned i = n; i >= 0; i--)
    *a += 1;
}

int find(int n, const int *a) {
  for (int i = 0; i < n; i++)
    if (a[i] == 0)
      return i;
  return -1;
}
