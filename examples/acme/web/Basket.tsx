export function Basket({ count }: { count: number }) {
  return <a href="/basket">Basket ({count})</a>;
}
