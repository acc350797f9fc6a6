<catalogue>
  <title>Kitchen herbs</title>
  <plant url="/plants/sweet-basil">
    <name>Sweet basil</name>
    <latin>Ocimum basilicum</latin>
    <height>45 cm</height>
    <price>2.80</price>
    <note>Pinch out the tips to keep it bushy.</note>
  </plant>
  <plant url="/plants/chives">
    <name>Chives</name>
    <latin>Allium schoenoprasum</latin>
    <height>30 cm</height>
    <price>2.40</price>
  </plant>
  <plant url="/plants/common-thyme">
    <name>Common thyme</name>
    <latin>Thymus vulgaris</latin>
    <price>3.10</price>
    <note>Wants sun and sharp drainage.</note>
  </plant>
  <plant url="/plants/dill">
    <name>Dill</name>
    <latin>Anethum graveolens</latin>
    <height>90 cm</height>
    <price>2.20</price>
  </plant>
</catalogue>
