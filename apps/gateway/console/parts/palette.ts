/** Each reads on both the light and the dark ground. Red is kept for trouble. */
const COLOURS = [
  '#4c7cf3',
  '#18a999',
  '#d98a1f',
  '#a06be0',
  '#d760a5',
  '#6fa22e',
  '#2fa3d1',
  '#8b8f9c',
];

export function colour(index: number): string {
  return COLOURS[index % COLOURS.length] as string;
}
