// Making a camera's photo small enough to send.

const SIDE = 1600;
const BUDGET = 250e3; // A second at 2 Mbit/s.

function drawn(image, side) {
  const zoom = Math.min(1, side / Math.max(image.width, image.height));
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [image.width, image.height].map((one) => Math.max(1, Math.round(one * zoom)));
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas;
}

const decoded = (file) => createImageBitmap(file).catch(() => null);
const pictureOf = (image) => drawn(image, 400).toDataURL("image/jpeg", 0.7);

// The photo as bytes rather than a Blob, which some phones' IndexedDB loses, and a picture to show.
async function reduced(file) {
  const image = await decoded(file);
  if (!image) return { photo: await file.arrayBuffer() }; // The laptop reads more formats.
  const canvas = drawn(image, SIDE);
  const encoded = (from, quality) => new Promise((done) => from.toBlob(done, "image/jpeg", quality));
  let jpeg = await encoded(canvas, 0.85);
  if (jpeg.size > BUDGET) jpeg = await encoded(drawn(canvas, Math.max(1024, SIDE * Math.sqrt(BUDGET / jpeg.size))), 0.8);
  image.close();
  return { photo: await jpeg.arrayBuffer(), picture: pictureOf(canvas) };
}
