struct Image {
  int rows, columns;
  float **lines;
};

/* The search depends on the data, and each line has a base pointer of its own. */
void brighten(const struct Image *restrict image, float *restrict out, const float *marks) {
  for (int i = 0; i < image->rows * image->columns; i++)
    out[i] = 0;
  int first = 0;
  while (marks[first] == 0)
    first++;
  for (int i = first; i < image->rows; i++)
    for (int j = 0; j < image->columns; j++)
      out[i * image->columns + j] = 2 * image->lines[i][j];
}
