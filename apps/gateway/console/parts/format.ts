const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export function count(value: number): string {
  return value.toLocaleString('en');
}

export function short(value: number): string {
  return compact.format(value < 10 ? Math.round(value * 10) / 10 : Math.round(value));
}

export function rate(perSecond: number): string {
  return `${short(perSecond)}/s`;
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function age(seconds: number): string {
  if (seconds < 120) return `${short(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  if (seconds < 172_800) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86_400)} d`;
}

/** Such as "5 s ago" or "in 2 min". */
export function relative(time: string): string {
  const seconds = Math.round((Date.parse(time) - Date.now()) / 1000);
  if (seconds === 0) return 'now';
  return seconds > 0 ? `in ${age(seconds)}` : `${age(-seconds)} ago`;
}
