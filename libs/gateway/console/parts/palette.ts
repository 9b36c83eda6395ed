/** Each has a contrast of 3:1 on both the light and the dark ground. Red is kept for trouble. */
const COLOURS = [
  '#4c7cf3',
  '#139c8d',
  '#c47a12',
  '#a06be0',
  '#d760a5',
  '#659626',
  '#2595c2',
  '#858997',
];

export function colour(index: number): string {
  return COLOURS[index % COLOURS.length] as string;
}
