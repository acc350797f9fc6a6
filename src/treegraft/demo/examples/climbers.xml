<catalogue>
  <title>Climbers</title>
  <plant url="/plants/honeysuckle">
    <name>Honeysuckle</name>
    <latin>Lonicera periclymenum</latin>
    <height>600 cm</height>
    <price>12.00</price>
    <note>Scented in the evening, and loved by moths.</note>
  </plant>
  <plant url="/plants/golden-hop">
    <name>Golden hop</name>
    <latin>Humulus lupulus</latin>
    <height>500 cm</height>
    <price>10.50</price>
  </plant>
  <plant url="/plants/sweet-pea">
    <name>Sweet pea</name>
    <latin>Lathyrus odoratus</latin>
    <height>180 cm</height>
    <price>3.60</price>
    <note>Pick often for more flowers.</note>
  </plant>
  <plant url="/plants/common-jasmine">
    <name>Common jasmine</name>
    <latin>Jasminum officinale</latin>
    <price>14.75</price>
  </plant>
</catalogue>
