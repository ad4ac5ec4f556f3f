<?xml version="1.0" encoding="UTF-8"?>
<script version="1">
  <define>
    <database name="walks" file="db.h5"/>
    <character name="Ann" place="-3 -0.6" facing="75" build="0.15" top="#b8503f" eyes="#4f7d9c">
      <hair style="ponytail" colour="#7a4520"/>
    </character>
    <character name="Bo" place="0.5 0" facing="-90" build="0.75" skin="#b9805c" top="#3d7a70"
               eyes="#5a3a22" voice-pitch="0.78">
      <hair style="short" colour="#231a15"/>
    </character>
    <gesture name="wave" clip="gestures/wave.bvh" mask="right_arm"/>
    <gesture name="explain" clip="gestures/explain.bvh"/>
    <gesture name="nod" clip="gestures/nod.bvh" mask="head" mode="add"/>
    <wind velocity="0.5 0 1.2"/>
    <lens f-stop="2.8" vignette="0.25"/>
  </define>

  <par>
    <shot size="full" subject="Ann" angle="-35"/>
    <look who="Ann" at="Bo"/>
    <look who="Bo" at="Ann" offset="0.8"/>
    <feel who="Ann" emotion="happy" strength="0.6" offset="1"/>
    <walk who="Ann" to="Bo" speed="1.1" id="arrival"/>
    <play who="Ann" gesture="wave" offset="0.7"/>
    <shot kind="two-shot" subject="Ann" other="Bo" size="medium-long" offset="2.5"/>
  </par>

  <par who="Ann">
    <shot kind="over-the-shoulder" subject="Ann" other="Bo" size="medium"/>
    <say id="hello">Hello, Bo. I came back because I missed you. Maybe a bit too much.</say>
    <play gesture="explain" offset="0.5"/>
    <feel emotion="embarrassed" strength="1" after="hello" word="because"/>
    <shot subject="Ann" size="close-up" after="hello" word="Maybe"/>
    <feel who="Bo" emotion="surprised" strength="0.6" after="hello" word="missed"/>
  </par>
  <feel who="Bo" emotion="sad" strength="1"/>
  <wait seconds="0.7"/>

  <par who="Bo">
    <shot subject="Bo" size="close-up"/>
    <say id="answer" offset="0.6">I waited by this path every morning. Please promise to stay.</say>
    <wait after="answer" seconds="1.2"/>
  </par>

  <par>
    <shot kind="two-shot" subject="Ann" other="Bo" size="medium"/>
    <feel who="Ann" emotion="happy" strength="0.9"/>
    <play who="Ann" gesture="nod"/>
    <say who="Ann" offset="0.3">I promise.</say>
    <feel who="Bo" emotion="happy" strength="0.7" offset="1"/>
    <shot kind="two-shot" subject="Ann" other="Bo" size="full" offset="1.4" ease="1.6" seconds="1.8"/>
  </par>
</script>
