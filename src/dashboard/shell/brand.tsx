export const Brand = () => (
  <div className="brand">
    <img src="/icon.svg" alt="" width={26} height={26} />
    Bifrost
  </div>
);
