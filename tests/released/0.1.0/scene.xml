<script version="1" seed="3">
  <define>
    <database name="walks" file="db.h5"/>
    <character name="Ann" place="0 0" top="teal"><hair style="bob"/></character>
    <gesture name="wave" clip="wave.bvh" mask="arms"/>
    <prop name="table" box="0.6 0.7 0.6" place="2 2"/>
  </define>
  <par>
    <shot size="medium" subject="Ann"/>
    <walk to="0 3"/>
  </par>
  <par>
    <play gesture="wave" id="greeting"/>
    <look at="table" seconds="1"/>
    <feel emotion="surprised" after="greeting" seconds="0.5"/>
  </par>
</script>
