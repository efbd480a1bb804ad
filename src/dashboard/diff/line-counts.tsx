export const LineCounts = ({ insertions, deletions }: { insertions: number; deletions: number }) => (
  <span className="mono line-counts">
    <span className="toned" data-tone="good">
      +{insertions}
    </span>{' '}
    <span className="toned" data-tone="bad">
      −{deletions}
    </span>
  </span>
);
